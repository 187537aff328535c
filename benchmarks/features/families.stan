// The families that regression.stan lacks, with Halfturn's priors and its order of parameters.
data {
  int<lower=1, upper=6> family;  // student_t, probit, binomial, gamma, ordinal, categorical
  int<lower=1> rows;
  int<lower=1> columns;
  int<lower=1> trials;
  int<lower=2> categories;
  matrix[rows, columns] x;
  array[rows] int counts;
  vector[rows] values;
}
transformed data {
  real location = family == 1 ? mean(values) : family == 4 ? log(mean(values)) : 0;
  real scale = family == 1 ? sd(values) : 1;
}
parameters {
  matrix[family == 5 ? 0 : 1 + columns, family == 6 ? categories - 1 : 1] b;  // the intercepts come first
  vector[family == 5 ? columns : 0] slopes;
  ordered[family == 5 ? categories - 1 : 0] cut;
  array[family == 1 || family == 4] real<lower=0> dispersion;
  array[family == 1] real<lower=0> nu;
}
model {
  for (value in dispersion) {
    target += family == 4 ? -inv_sqrt(value) - 1.5 * log(value) : -value / scale;
  }
  nu ~ gamma(2, 0.1);
  if (family == 5) {
    slopes ~ normal(0, 2.5);
    cut ~ normal(0, 2.5);
    counts ~ ordered_logistic_glm(x, slopes, cut);
  } else {
    b[1] ~ normal(location, 2.5 * scale);
    to_vector(b[2:]) ~ normal(0, 2.5 * scale);
    if (family == 1) {
      values ~ student_t(nu[1], b[1, 1] + x * b[2:, 1], dispersion[1]);
    } else if (family == 2) {
      counts ~ bernoulli(Phi(b[1, 1] + x * b[2:, 1]));
    } else if (family == 3) {
      counts ~ binomial_logit_glm(trials, x, b[1, 1], b[2:, 1]);
    } else if (family == 4) {
      values ~ gamma(dispersion[1], dispersion[1] * exp(-b[1, 1] - x * b[2:, 1]));
    } else {
      counts ~ categorical_logit_glm(x, append_row(0, b[1]'), append_col(rep_vector(0, columns), b[2:]));
    }
  }
}
