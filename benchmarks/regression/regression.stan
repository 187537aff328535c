// The benchmark's regressions on standardised columns, through Stan's fused GLM functions.
data {
  int<lower=1, upper=4> family;  // bernoulli, poisson, negbinomial, gaussian
  int<lower=0, upper=1> profiled;  // time the bernoulli likelihood alone
  int<lower=1> rows;
  int<lower=1> columns;
  matrix[rows, columns] x;
  array[family == 4 ? 0 : rows] int counts;
  vector[family == 4 ? rows : 0] values;
  int<lower=0, upper=1> has_offset;
  vector[has_offset ? rows : 0] offsets;
  real location;
  real<lower=0> scale;
  real<lower=0> prior_scale;
}
parameters {
  real intercept;
  vector[columns] slopes;
  array[family >= 3] real<lower=0> dispersion;
}
model {
  intercept ~ normal(location, 2.5 * scale);
  slopes ~ normal(0, prior_scale * scale);
  if (family >= 3) {
    dispersion[1] ~ exponential(1 / scale);
  }
  if (profiled) {
    profile("likelihood") {
      counts ~ bernoulli_logit_glm(x, intercept, slopes);
    }
  } else if (family == 1) {
    counts ~ bernoulli_logit_glm(x, intercept, slopes);
  } else if (family == 2 && has_offset) {
    counts ~ poisson_log_glm(x, intercept + offsets, slopes);
  } else if (family == 2) {
    counts ~ poisson_log_glm(x, intercept, slopes);
  } else if (family == 3 && has_offset) {
    counts ~ neg_binomial_2_log_glm(x, intercept + offsets, slopes, dispersion[1]);
  } else if (family == 3) {
    counts ~ neg_binomial_2_log_glm(x, intercept, slopes, dispersion[1]);
  } else {
    values ~ normal_id_glm(x, intercept, slopes, dispersion[1]);
  }
}
