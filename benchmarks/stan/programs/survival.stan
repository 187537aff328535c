// Weibull lifetimes with proportional hazards, some of them censored.
data {
  int<lower=1> N, K;
  matrix[N, K] x;
  vector<lower=0>[N] time;
  vector<lower=0, upper=1>[N] observed;
}
transformed data {
  vector[N] log_time = log(time);
}
parameters {
  real baseline;
  vector[K] slope;
  real<lower=0> shape;
}
model {
  vector[N] log_cumulative_hazard = baseline + x * slope + shape * log_time;
  baseline ~ normal(0, 10);
  slope ~ normal(0, 2);
  shape ~ lognormal(0, 1);
  target += dot_product(observed, log_cumulative_hazard + log(shape)) - sum(exp(log_cumulative_hazard));
}
