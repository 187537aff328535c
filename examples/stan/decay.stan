// Counts from a decaying source over a steady background.
data {
  int<lower=0> N;
  vector<lower=0>[N] time;
  array[N] int<lower=0> counts;
}
parameters {
  real<lower=0> source, rate, background;
}
transformed parameters {
  real half_life = log(2) / rate;
}
model {
  source ~ lognormal(4, 2);
  rate ~ lognormal(-1, 1);
  background ~ lognormal(1, 1);
  counts ~ poisson(background + source * exp(-rate * time));
}
generated quantities {
  int count_at_15 = poisson_rng(background + source * exp(-rate * 15));
}
