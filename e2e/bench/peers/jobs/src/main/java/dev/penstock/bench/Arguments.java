package dev.penstock.bench;

/** What each peer is started with. A job with two inputs reads INPUT.first and INPUT.second. */
record Arguments(String job, String bootstrap, String input, String output, int tasks, String folder) {
  /** Long enough for any time-out, since the benchmark stops the process while others have their turn. */
  static final int PATIENCE_MS = 300_000;

  static final int COMMIT_INTERVAL_MS = 100;

  static Arguments of(String[] words) {
    return new Arguments(words[0], words[1], words[2], words[3], Integer.parseInt(words[4]), words[5]);
  }
}
