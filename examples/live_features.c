/* Kaldi's features of 16-bit mono PCM at 16 kHz, a line as soon as each frame is complete.
 *   cc live_features.c $(pkg-config --cflags --libs hopsize) -o live_features
 *   arecord -q -t raw -f S16_LE -r 16000 | ./live_features */

#include <hopsize.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK = 160, MELS = 80 };

static void check(hopsize_status status) {
  if (status != HOPSIZE_OK) {
    fprintf(stderr, "hopsize: %s\n", hopsize_last_error());
    exit(1);
  }
}

static void print(const float* frames, int64_t count) {
  for (int64_t index = 0; index < count * MELS; ++index) {
    printf("%.2f%c", frames[index], index % MELS == MELS - 1 ? '\n' : ' ');
  }
  fflush(stdout);
}

int main(void) {
  hopsize_analysis* plan;
  hopsize_stream* stream;
  check(hopsize_analysis_create("kaldi-fbank", NULL, NULL, &plan));
  check(hopsize_stream_create_analysis(plan, 1, HOPSIZE_INT16, HOPSIZE_HOST, &stream));
  hopsize_analysis_destroy(plan);

  int64_t room;
  check(hopsize_stream_max_results(stream, CHUNK, &room));
  float* frames = malloc(room * MELS * sizeof(float));
  const hopsize_array out = {.data = frames, .shape = {1, room, MELS}};

  /* From here on hopsize neither allocates nor locks, so this could be an audio callback. */
  int16_t samples[CHUNK];
  int64_t count;
  for (int64_t length; (length = (int64_t)fread(samples, sizeof(int16_t), CHUNK, stdin)) > 0;) {
    const hopsize_array chunk = {.data = samples, .shape = {1, 1, length}, .type = HOPSIZE_INT16};
    check(hopsize_stream_push(stream, &chunk, NULL, &out, &count, NULL));
    print(frames, count);
  }
  check(hopsize_stream_finish(stream, -1, &out, &count, NULL));
  print(frames, count);

  free(frames);
  hopsize_stream_destroy(stream);
  return 0;
}
