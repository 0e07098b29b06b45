// Prints the evidence that remir ships.

#include <iostream>

#include "tools/remir/evidence/evidence.h"

int main() { std::cout << remir::recorded_evidence(); }
