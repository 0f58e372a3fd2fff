package dev.penstock.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import java.time.LocalDate;

/** When a trip ended, in seconds, and its route: the numbers of its two cells, in the halves of a long. */
public record Trip(long second, long route) {
  private static final int CELLS = 300;

  /** Reads the five columns that it needs from a row of CSV. Returns null for a trip outside the grid. */
  static Trip read(byte[] row) {
    // Where each of the first eleven columns starts.
    int[] starts = new int[11];
    for (int at = 0, column = 1; column < starts.length; at++) {
      if (row[at] == ',') {
        starts[column++] = at + 1;
      }
    }
    long pickup = cell(number(row, starts, 6), number(row, starts, 7));
    long dropoff = cell(number(row, starts, 8), number(row, starts, 9));
    return pickup == 0 || dropoff == 0 ? null : new Trip(second(row, starts[3]), pickup << 32 | dropoff);
  }

  static String cellName(int cell) {
    return cell / 1000 + "." + cell % 1000;
  }

  private static int cell(double longitude, double latitude) {
    int east = (int) Math.floor((longitude + 74.913585) / 0.005986 + 1.5);
    int south = (int) Math.floor((41.474937 - latitude) / 0.004491556 + 1.5);
    return east >= 1 && east <= CELLS && south >= 1 && south <= CELLS ? east * 1000 + south : 0;
  }

  private static double number(byte[] row, int[] starts, int column) {
    var text = new String(row, starts[column], starts[column + 1] - starts[column] - 1, ISO_8859_1);
    return NumberInput.parseDouble(text, true);
  }

  /** Of `2013-01-31 23:59:59`. */
  private static long second(byte[] row, int at) {
    long day = LocalDate.of(two(row, at) * 100 + two(row, at + 2), two(row, at + 5), two(row, at + 8)).toEpochDay();
    return ((day * 24 + two(row, at + 11)) * 60 + two(row, at + 14)) * 60 + two(row, at + 17);
  }

  private static int two(byte[] row, int at) {
    return (row[at] - '0') * 10 + row[at + 1] - '0';
  }
}
