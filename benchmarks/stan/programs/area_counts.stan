// Counts in many areas within regions, with an effect for each area and each region.
data {
  int<lower=1> areas, regions;
  array[areas] int<lower=1, upper=regions> region;
  array[areas] int<lower=0> cases;
  vector[areas] log_expected, exposure;
}
parameters {
  real intercept, slope;
  real<lower=0> sd_region, sd_area;
  vector[regions] region_effect;
  vector[areas] z;
}
model {
  intercept ~ normal(0, 2);
  slope ~ normal(0, 1);
  sd_region ~ normal(0, 1);
  sd_area ~ normal(0, 1);
  region_effect ~ normal(intercept, sd_region);
  z ~ std_normal();
  cases ~ poisson_log(log_expected + region_effect[region] + slope * exposure + sd_area * z);
}
