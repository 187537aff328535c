// Right and wrong answers, explained by each person's ability and each item's difficulty and sharpness.
data {
  int<lower=1> N, persons, items;
  array[N] int<lower=1, upper=persons> person;
  array[N] int<lower=1, upper=items> item;
  array[N] int<lower=0, upper=1> correct;
}
parameters {
  vector[persons] ability;
  vector[items] difficulty;
  vector<lower=0>[items] sharpness;
  real mean_difficulty;
  real<lower=0> sd_difficulty;
}
model {
  ability ~ std_normal();
  difficulty ~ normal(mean_difficulty, sd_difficulty);
  sharpness ~ lognormal(0, 0.4);
  mean_difficulty ~ normal(0, 3);
  sd_difficulty ~ normal(0, 2);
  correct ~ bernoulli_logit(sharpness[item] .* (ability[person] - difficulty[item]));
}
