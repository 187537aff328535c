// Returns whose log variance follows an autoregression, non-centred: the curvature varies.
data {
  int<lower=2> T;
  vector[T] y;
}
parameters {
  real level;
  real<lower=0, upper=1> persistence;
  real<lower=0> sigma;
  vector[T] shock;
}
model {
  vector[T] deviation = sigma * shock;
  deviation[1] /= sqrt(1 - square(persistence));
  for (t in 2 : T) {
    deviation[t] += persistence * deviation[t - 1];
  }
  level ~ normal(0, 3);
  persistence ~ beta(10, 2);
  sigma ~ normal(0, 1);
  shock ~ std_normal();
  y ~ normal(0, exp((level + deviation) / 2));
}
