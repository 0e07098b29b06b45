// What scalar library functions lack on R600: private arrays, the constant buffer, local memory and branches.
#define ITEM __builtin_r600_read_tidig_x()

// Direct and indirect accesses to the same cells.
kernel void rotate_window(global int* data, int shift) {
  volatile int window[5];
  for (int i = 0; i < 5; ++i) window[i] = data[i + 8];
  window[shift] = -1;
  data[0] = window[4] - window[shift >> 1];
}

// Cells that live across a loop and a branch.
kernel void largest_by_class(global int* data, int length) {
  volatile int best[3];
  best[0] = best[1] = best[2] = data[1];
  for (int i = 2; i < length; ++i) {
    if (data[i] > best[data[i] & 1]) best[data[i] & 1] = data[i];
    else best[2] = i;
  }
  data[0] = best[0] ^ best[1] ^ best[2];
}

// Modifiers, a clamp, literals and constants.
kernel void blend(global float* pixels, constant float* weights, float gain) {
  float mixed = weights[1] * __builtin_fabsf(pixels[ITEM]) - weights[5] * gain;
  pixels[ITEM] = __builtin_fminf(__builtin_fmaxf(mixed * 0.375f + 2.5f, 0.0f), 1.0f);
}

kernel void add_neighbour(global int* data, local int* row) {
  row[ITEM] = data[ITEM];
  data[ITEM] = row[ITEM + 1] + 3;
}
