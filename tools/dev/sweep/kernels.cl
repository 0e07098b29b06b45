// Small programs that between them have what the late stages of llc's pipeline treat apart.
#define LANE __builtin_amdgcn_workitem_id_x()

// 64-bit constants in halves, $vcc, and a clamp.
double polynomial(double x, float y) {
  float unit = __builtin_amdgcn_fmed3f(y * 3.0f, 0.0f, 1.0f);
  return ((x * 1.2345678901 + 0.987654321) * x + 3.14159265358979) * (x < 0.3 ? unit : 2.718281828);
}

// The hazards of a division.
float ratio(float a, float b, long n) { return a / b + (float)(int)(n >> 7); }

// Loads that are waited for one by one, in a loop that lanes leave at different times.
kernel void gather(global float4* out, global const float4* in, constant int* steps) {
  float4 sum = 0;
  for (int i = LANE; i < steps[0]; i += 61) sum += in[i] * in[i + 9].wzyx - in[i + 40];
  if (steps[1] > 3) sum.y = -sum.x;
  out[LANE] = sum;
}

// LDS and memory across branches, a barrier, and lanes that read each other.
kernel void exchange(global int* out, local int* tile, int limit) {
  int lane = LANE;
  tile[lane] = out[lane] + 1;
  __builtin_amdgcn_s_barrier();
  int other = tile[lane ^ 1];
  if (other > limit) {
    out[lane] = __builtin_amdgcn_readlane(other, __builtin_amdgcn_readfirstlane(other) & 31);
  } else {
    tile[lane + 64] = other * 5;
  }
}

__attribute__((noinline)) int pick(private int* table, int index) { return table[index & 7]; }

// A frame, a call, and registers that are saved for the caller.
int look_up(int a, int b) {
  int first[8], second[8];
  for (int i = 0; i < 8; ++i) first[i] = a + i, second[i] = b * i;
  return pick(first, b) + second[a & 7] + a;
}
