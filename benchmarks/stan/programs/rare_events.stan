// A logistic regression with few successes and heavy-tailed priors: skewed.
data {
  int<lower=1> N, K;
  matrix[N, K] x;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  real intercept;
  vector[K] slope;
}
model {
  intercept ~ student_t(7, 0, 5);
  slope ~ student_t(7, 0, 2.5);
  y ~ bernoulli_logit_glm(x, intercept, slope);
}
