// A linear regression on correlated predictors of unequal scales: nearly Gaussian.
data {
  int<lower=1> N, K;
  matrix[N, K] x;
  vector[N] y;
}
parameters {
  real intercept;
  vector[K] slope;
  real<lower=0> sigma;
}
model {
  intercept ~ normal(0, 10);
  slope ~ normal(0, 5);
  sigma ~ exponential(0.5);
  y ~ normal_id_glm(x, intercept, slope, sigma);
}
