#include <stdio.h>

int main(void) {
  int sum = 0;
#pragma omp target map(tofrom : sum)
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop shared(sum)
  for (int i = 0; i < 16; ++i) {
#pragma omp atomic update
    sum += i;
  }
  printf("sum = %d\n", sum);
}
