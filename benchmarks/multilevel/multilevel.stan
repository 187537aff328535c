// The benchmark's multilevel models: intercepts for each grouping, and perhaps a correlated slope for the first.
data {
  int<lower=0, upper=1> gaussian;
  int<lower=0, upper=1> centred;
  int<lower=0, upper=1> sloped;
  int<lower=1> rows;
  int<lower=1> columns;
  matrix[rows, columns] x;
  array[gaussian ? 0 : rows] int counts;
  vector[gaussian ? rows : 0] values;
  int<lower=1, upper=2> groupings;
  array[2] int<lower=0> levels;
  array[groupings, rows] int<lower=1> level;
  vector[sloped ? rows : 0] covariate;
  real location;
  real<lower=0> scale;
}
parameters {
  real intercept;
  vector[columns] slopes;
  array[gaussian] real<lower=0> sigma;
  vector<lower=0>[groupings + sloped] sds;
  array[sloped] real<lower=-1, upper=1> correlation;  // uniform, which is LKJ(1)
  vector[levels[1]] first;
  vector[levels[2]] second;
  vector[sloped * levels[1]] varying;
}
model {
  intercept ~ normal(location, 2.5 * scale);
  slopes ~ normal(0, 2.5 * scale);
  sigma ~ exponential(1 / scale);
  sds ~ exponential(1 / scale);

  first ~ normal(0, centred ? sds[1] : 1);
  vector[rows] shift = (intercept + (centred ? first : sds[1] * first))[level[1]];
  if (groupings == 2) {
    second ~ normal(0, centred ? sds[2] : 1);
    shift += (centred ? second : sds[2] * second)[level[2]];
  }
  if (sloped) {
    real along = sds[groupings + 1] * correlation[1];
    real across = sds[groupings + 1] * sqrt(1 - square(correlation[1]));
    if (centred) {
      varying ~ normal(along / sds[1] * first, across);
    } else {
      varying ~ std_normal();
    }
    shift += (centred ? varying : along * first + across * varying)[level[1]] .* covariate;
  }
  if (gaussian) {
    values ~ normal_id_glm(x, shift, slopes, sigma[1]);
  } else {
    counts ~ bernoulli_logit_glm(x, shift, slopes);
  }
}
