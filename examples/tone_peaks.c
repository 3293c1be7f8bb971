/* The two tones in a signal, from the peaks of Welch's spectrum. Usage: tone_peaks [DEVICE]
 *   cc tone_peaks.c $(pkg-config --cflags --libs hopsize) -lm */

#include <hopsize.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RATE = 8000, PEAKS = 2 };

static void check(hopsize_status status) {
  if (status != HOPSIZE_OK) {
    fprintf(stderr, "hopsize: %s\n", hopsize_last_error());
    exit(1);
  }
}

int main(int argc, char** argv) {
  /* One second of a telephone's key 5. */
  static float samples[RATE];
  for (int n = 0; n < RATE; ++n) {
    const double angle = 2 * acos(-1) * n / RATE;
    samples[n] = (float)(0.5 * sin(770 * angle) + 0.25 * sin(1336 * angle));
  }

  hopsize_device* device;
  hopsize_options* options;
  hopsize_welch* welch;
  check(hopsize_device_create(argc > 1 ? argv[1] : "cpu", &device));
  check(hopsize_options_create(&options));
  check(hopsize_options_set_number(options, "fs", RATE));
  check(hopsize_options_set_number(options, "nperseg", 4000));
  check(hopsize_welch_create(options, device, &welch));
  hopsize_options_destroy(options);
  hopsize_device_destroy(device);

  float hertz[PEAKS];
  float powers[PEAKS];
  check(hopsize_welch_run_peaks(welch, NULL,
                                &(hopsize_array){.data = samples, .shape = {1, 1, RATE}},
                                &(hopsize_array){.data = hertz, .shape = {1, 1, PEAKS}},
                                &(hopsize_array){.data = powers, .shape = {1, 1, PEAKS}}, NULL));
  printf("%.0f Hz, and %.0f Hz at %.1f dB\n", hertz[0], hertz[1],
         10 * log10f(powers[1] / powers[0]));
  hopsize_welch_destroy(welch);
  return 0;
}
