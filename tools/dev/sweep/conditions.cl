// Uniform conditions that come from floats, so that llc selects scalar code for values that are in VGPRs.
#define LANE __builtin_amdgcn_workitem_id_x()

kernel void choose(global int* out, float limit) {
  int steps = (int)limit;
  out[LANE] = (steps != 9 & out[LANE] < 20) ? LANE : -1;
}

kernel void guard(global int* out, float limit) {
  if ((int)limit < 12 | LANE > 40) out[LANE] = 3;
}

kernel void branch(global int* out, float limit) {
  if ((int)(limit + 0.25f) < 12) out[LANE] = 3;
}

kernel void divide(global int* out, int total, int parts) { out[LANE] = total % parts; }

kernel void repeat(global float* out, float limit) {
  float product = 1;
  for (int step = (int)limit; step > 0; --step) product *= out[step + LANE];
  out[LANE] = product;
}
