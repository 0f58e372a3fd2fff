package dev.penstock.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    private static final List<Field> FIELDS = List.of(
            new Field("n", Field.Type.INTEGER),
            new Field("t", Field.Type.TIMESTAMP, null, true, "epochSeconds", null, null),
            new Field("l", Field.Type.LIST, null, true, null, null, new Field("", Field.Type.FLOAT)));

    private static String again(String json) {
        return Json.encode(
                        FIELDS,
                        Json.decode(FIELDS, List.of(), json.replace('\'', '"').getBytes(StandardCharsets.UTF_8)))
                .toString()
                .replace('"', '\'');
    }

    @Test
    void anEventIsWrittenAsItsFieldsSay() {
        assertEquals(
                "{'n':1000,'t':1600000000,'l':[1.0,2.5]}", again("{'n':'1e3','t':1600000000,'l':[1,'2.5'],'x':0}"));
        assertEquals("{'n':9007199254740993,'t':-1.25,'l':null}", again("{'n':9007199254740993,'t':-1.25}"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{}",
                "{'n':1} x",
                "{'n':1.5}",
                "{'n':'1e999999999'}",
                "{'n':1,'t':1e30}",
                "{'n':1,'l':[1e999]}"
            })
    void whatDoesNotFitIsRefused(String json) {
        assertThrows(Unfit.class, () -> again(json));
    }
}
