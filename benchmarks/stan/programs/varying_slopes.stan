// Correlated intercepts and slopes by group, non-centred.
data {
  int<lower=1> N, J;
  array[N] int<lower=1, upper=J> group;
  vector[N] x, y;
}
parameters {
  vector[2] average;
  vector<lower=0>[2] spread;
  cholesky_factor_corr[2] L;
  matrix[2, J] z;
  real<lower=0> sigma;
}
model {
  matrix[J, 2] effect = (diag_pre_multiply(spread, L) * z)';
  average ~ normal(0, 5);
  spread ~ exponential(1);
  L ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal();
  sigma ~ exponential(1);
  y ~ normal(average[1] + effect[group, 1] + (average[2] + effect[group, 2]) .* x, sigma);
}
