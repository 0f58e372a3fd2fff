package dev.penstock.core;

import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kafka's client reads only PKCS #8, while cert-manager and Helm write the older forms. Those only lack a wrapper. */
final class PrivateKeys {
    private static final Pattern OLDER =
            Pattern.compile("-----BEGIN (RSA|EC) PRIVATE KEY-----([A-Za-z0-9+/=\\s]+)-----END");
    private static final HexFormat HEX = HexFormat.of();
    private static final String RSA = "06092a864886f70d0101010500";
    private static final String EC = "06072a8648ce3d0201";
    /** P-256, P-384 and P-521, which are the curves that Java has. */
    private static final List<String> CURVES = List.of("06082a8648ce3d030107", "06052b81040022", "06052b81040023");

    private PrivateKeys() {}

    static String asPkcs8(String pem) {
        Matcher older = OLDER.matcher(pem);
        if (!older.find()) {
            return pem;
        }
        byte[] key = Base64.getMimeDecoder().decode(older.group(2));
        String algorithm = older.group(1).equals("RSA")
                ? RSA
                : EC
                        + CURVES.stream()
                                .filter(HEX.formatHex(key)::contains)
                                .findFirst()
                                .orElse("");
        byte[] wrapped =
                tagged(0x30, tagged(0x02, new byte[1]), tagged(0x30, HEX.parseHex(algorithm)), tagged(0x04, key));
        return "-----BEGIN PRIVATE KEY-----\n" + Base64.getEncoder().encodeToString(wrapped)
                + "\n-----END PRIVATE KEY-----";
    }

    /** A value in DER. */
    private static byte[] tagged(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream(), value = new ByteArrayOutputStream();
        List.of(parts).forEach(content::writeBytes);
        int size = content.size();
        value.write(tag);
        if (size > 0xff) {
            value.write(0x82);
            value.write(size >> 8);
        } else if (size > 0x7f) {
            value.write(0x81);
        }
        value.write(size);
        value.writeBytes(content.toByteArray());
        return value.toByteArray();
    }
}
