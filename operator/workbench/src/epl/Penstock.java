  public static Double finite(Number x) {
    return x == null || !Double.isFinite(x.doubleValue()) ? null : Double.valueOf(x.doubleValue());
  }

  public static Long whole(Long a, String sign, Long b) {
    if (a == null || b == null) return null;
    long x = a.longValue(), y = b.longValue();
    try {
      if (sign.equals("+")) return Long.valueOf(Math.addExact(x, y));
      if (sign.equals("-")) return Long.valueOf(Math.subtractExact(x, y));
      if (sign.equals("*")) return Long.valueOf(Math.multiplyExact(x, y));
      if (x == Long.MIN_VALUE && y == -1) return null;
      return Long.valueOf(sign.equals("/") ? x / y : x % y);
    } catch (ArithmeticException overflowOrZero) {
      return null;
    }
  }

  static BigDecimal exact(Object x) {
    return x instanceof Long ? BigDecimal.valueOf(((Long) x).longValue()) : new BigDecimal(((Number) x).doubleValue());
  }

  public static Integer compare(Object a, Object b) {
    if (a == null || b == null) return null;
    if (a instanceof Number) return Integer.valueOf(exact(a).compareTo(exact(b)));
    return Integer.valueOf(Arrays.compare(a.toString().codePoints().toArray(), b.toString().codePoints().toArray()));
  }

  public static Double convert(Number number, double times, double plus, double over) {
    if (number == null) return null;
    double x = number.doubleValue();
    for (double shift = 1; shift <= 1e9; shift *= 1e3) {
      double digits = (double) (long) (x * shift + Math.copySign(0.5, x));
      if (Math.max(Math.abs(digits * times) + Math.abs(plus * shift), over * shift) >= 9007199254740992.0) break;
      if (digits / shift == x) return Double.valueOf((digits * times + plus * shift) / (over * shift));
    }
    double result = (x * times + plus) / over;
    return finite(Double.valueOf(Double.isFinite(result) ? result : x * (times / over) + plus / over));
  }

  public static Double round(Number number, Long decimals) {
    if (number == null || decimals == null) return null;
    long places = decimals.longValue();
    double x = number.doubleValue(), scale = Math.pow(10, Math.min(Math.abs((double) places), 308));
    double scaled = places < 0 ? x / scale : x * scale;
    if (places >= 0 && Math.abs(scaled) >= 9007199254740992.0) return Double.valueOf(x);
    double rounded = exact(Double.valueOf(scaled)).setScale(0, RoundingMode.HALF_UP).doubleValue();
    return finite(Double.valueOf(places < 0 ? rounded * scale : rounded / scale));
  }

  public static Double math(String name, Number number) {
    if (number == null) return null;
    double x = number.doubleValue();
    switch (name) {
      case "abs": x = Math.abs(x); break;
      case "sign": x = Math.signum(x); break;
      case "floor": x = Math.floor(x); break;
      case "ceil": x = Math.ceil(x); break;
      case "trunc": x = x < 0 ? Math.ceil(x) : Math.floor(x); break;
      case "sqrt": x = Math.sqrt(x); break;
      case "exp": x = Math.exp(x); break;
      case "ln": x = Math.log(x); break;
      case "log10": x = Math.log10(x); break;
      case "sin": x = Math.sin(x); break;
      case "cos": x = Math.cos(x); break;
      case "tan": x = Math.tan(x); break;
      case "asin": x = Math.asin(x); break;
      case "acos": x = Math.acos(x); break;
      default: x = Math.atan(x);
    }
    return finite(Double.valueOf(x));
  }

  public static Double pow(Number a, Number b) {
    return a == null || b == null ? null : finite(Double.valueOf(Math.pow(a.doubleValue(), b.doubleValue())));
  }

  public static Double atan2(Number a, Number b) {
    return a == null || b == null ? null : Double.valueOf(Math.atan2(a.doubleValue(), b.doubleValue()));
  }

  public static Long absolute(Long x) {
    return x == null || x.longValue() == Long.MIN_VALUE ? null : Long.valueOf(Math.abs(x.longValue()));
  }

  public static Long toInteger(Double x) {
    return x == null || Math.abs(x.doubleValue()) >= 9223372036854775808.0 ? null : Long.valueOf(x.longValue());
  }

  public static Long size(String text) {
    return text == null ? null : Long.valueOf((long) text.codePointCount(0, text.length()));
  }

  public static Boolean contains(String text, String part) {
    return text == null || part == null ? null : Boolean.valueOf(text.contains(part));
  }

  public static Boolean startsWith(String text, String part) {
    return text == null || part == null ? null : Boolean.valueOf(text.startsWith(part));
  }

  public static Boolean endsWith(String text, String part) {
    return text == null || part == null ? null : Boolean.valueOf(text.endsWith(part));
  }

  public static Boolean matches(String text, String regex) {
    return text == null ? null : Boolean.valueOf(java.util.regex.Pattern.compile("(?Ud)" + regex).matcher(text).find());
  }

  public static String lower(String text) {
    return text == null ? null : text.toLowerCase(Locale.ROOT);
  }

  public static String upper(String text) {
    return text == null ? null : text.toUpperCase(Locale.ROOT);
  }

  public static String trim(String text) {
    return text == null ? null : text.replaceAll("(?U)^\\s+|\\s+\\z", "");
  }

  public static Long calendar(Long time, String zone, String part, long offset) {
    if (time == null) return null;
    long value = Instant.ofEpochMilli(time.longValue()).atZone(ZoneId.of(zone)).getLong(ChronoField.valueOf(part));
    return Long.valueOf(part.equals("DAY_OF_WEEK") ? value % 7 : value + offset);
  }

  static Object[] present(Object[] values) {
    List kept = new ArrayList();
    for (int at = 0; values != null && at < values.length; at++) if (values[at] != null) kept.add(values[at]);
    return kept.toArray();
  }

  public static Object firstOf(Object[] values) {
    Object[] all = present(values);
    return all.length == 0 ? null : all[0];
  }

  public static Object lastOf(Object[] values) {
    Object[] all = present(values);
    return all.length == 0 ? null : all[all.length - 1];
  }

  static BigDecimal total(Object[] all, int power) {
    BigDecimal sum = BigDecimal.ZERO;
    for (int at = 0; at < all.length; at++) sum = sum.add(exact(all[at]).pow(power));
    return sum;
  }

  static Double share(BigDecimal sum, int count) {
    if (count == 0) return null;
    BigDecimal share = sum.divide(BigDecimal.valueOf((long) count), new MathContext(sum.precision() + 60));
    return finite(Double.valueOf(share.toString()));
  }

  public static Double sumOf(Object[] values) {
    Object[] all = present(values);
    return share(total(all, 1), Math.min(all.length, 1));
  }

  public static Long wholeSumOf(Object[] values) {
    Object[] all = present(values);
    BigInteger sum = total(all, 1).toBigInteger();
    return all.length == 0 || sum.bitLength() > 63 ? null : Long.valueOf(sum.longValue());
  }

  public static Double avgOf(Object[] values) {
    Object[] all = present(values);
    return share(total(all, 1), all.length);
  }

  public static Double stddevOf(Object[] values) {
    Object[] all = present(values);
    BigDecimal spread = total(all, 2).multiply(BigDecimal.valueOf((long) all.length)).subtract(total(all, 1).pow(2));
    return share(spread.sqrt(new MathContext(60)), all.length);
  }

  public static Double percentileOf(Object[] values, double percent) {
    Object[] all = present(values);
    if (all.length == 0) return null;
    Arrays.sort(all);
    double place = (all.length - 1) * percent / 100;
    BigDecimal below = exact(all[(int) place]), above = exact(all[(int) Math.ceil(place)]);
    return share(below.add(above.subtract(below).multiply(new BigDecimal(place - Math.floor(place)))), 1);
  }

  public static Map[] windows(Long time, long length, long every) {
    List all = new ArrayList();
    long at = time.longValue();
    for (long start = at - Math.floorMod(at, every); start + length > at; start -= every) {
      all.add(Collections.singletonMap("_end", Long.valueOf(start + length)));
    }
    return (Map[]) all.toArray(new Map[0]);
  }

  public static Map object(Object... namesAndValues) {
    Map object = new LinkedHashMap();
    for (int at = 0; at < namesAndValues.length; at += 2) object.put(namesAndValues[at], namesAndValues[at + 1]);
    return object;
  }
