#include <stdio.h>
#include <stdlib.h>

#include "table.h"

int main(int count, char **words) {
  void *weights = table_load_weights(words[count - 1], NULL);
  int32_t value = 0;
  if (!weights || table(weights, 299, &value) != 0) return 1;
  printf("%d\n", value);
  free(weights);
}
