package dev.penstock.bench;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The logic of manifests/routes.yaml. Routes are filed by their count, so a trip costs constant time unless it touches
 * the leaders. A peer stores the window's trips, and restores a board by adding them again.
 */
final class Board {
  public record Place(String pickupCell, String dropoffCell, int count) {}

  public record Ranking(String time, List<Place> ranking) {}

  private record Entry(Trip trip, Route route) {}

  private static final class Route {
    long cells;
    int count;
    /** The number of its last trip. */
    long last;
    /** Its index in its level. */
    int at;
  }

  static final long WINDOW_SECONDS = 1800;
  private static final int LEADERS = 10;
  private static final Json<Ranking> RANKING = new Json<>(Ranking.class);
  private static final Comparator<Route> BEST_FIRST =
      (one, other) -> one.count != other.count ? other.count - one.count : Long.compare(other.last, one.last);

  private final ArrayDeque<Entry> window = new ArrayDeque<>();
  private final Map<Long, Route> routes = new HashMap<>();
  private final List<List<Route>> levels = new ArrayList<>();
  private List<Route> leaders = List.of();
  /** No route with a lower count is a leader. */
  private int needed;

  private long trips;

  /** Returns whether the leaders or their order changed. */
  boolean add(Trip trip) {
    Route route = routes.computeIfAbsent(hashed(trip.route()), key -> new Route());
    route.cells = trip.route();
    route.last = trips++;
    move(route, 1);
    window.add(new Entry(trip, route));
    boolean touched = route.count >= needed;
    while (window.getFirst().trip.second() <= trip.second() - WINDOW_SECONDS) {
      Route old = window.remove().route;
      touched |= old.count >= needed;
      move(old, -1);
    }
    return touched && rank();
  }

  byte[] ranking(long second) {
    List<Place> places = new ArrayList<>(LEADERS);
    for (Route each : leaders) {
      places.add(new Place(Trip.cellName((int) (each.cells >> 32)), Trip.cellName((int) each.cells), each.count));
    }
    return RANKING.write(new Ranking(Instant.ofEpochSecond(second).toString(), places));
  }

  int size() {
    return window.size();
  }

  void forEachTrip(Consumer<Trip> action) {
    window.forEach(entry -> action.accept(entry.trip));
  }

  /** A long's hash is the xor of its halves, which is alike for many pairs of nearby cells. */
  private static long hashed(long cells) {
    return cells * 0x9E3779B97F4A7C15L;
  }

  private void move(Route route, int step) {
    if (route.count > 0) {
      List<Route> level = levels.get(route.count - 1);
      Route last = level.remove(level.size() - 1);
      if (last != route) {
        level.set(route.at, last);
        last.at = route.at;
      }
    }
    route.count += step;
    if (route.count == 0) {
      routes.remove(hashed(route.cells));
      return;
    }
    if (route.count > levels.size()) {
      levels.add(new ArrayList<>());
    }
    List<Route> level = levels.get(route.count - 1);
    route.at = level.size();
    level.add(route);
  }

  private boolean rank() {
    List<Route> best = new ArrayList<>();
    for (int count = levels.size(); count > 0 && best.size() < LEADERS; count--) {
      best.addAll(levels.get(count - 1));
      needed = count;
    }
    best.sort(BEST_FIRST);
    List<Route> before = leaders;
    leaders = best.subList(0, Math.min(LEADERS, best.size()));
    return !leaders.equals(before);
  }
}
