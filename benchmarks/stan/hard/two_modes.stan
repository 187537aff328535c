// Two unit normals in the plane, at -distance and +distance in each coordinate.
data {
  real<lower=0, upper=1> weight;
  real distance;
}
parameters {
  vector[2] x;
}
model {
  target += log_mix(weight, normal_lpdf(x | -distance, 1), normal_lpdf(x | distance, 1));
}
