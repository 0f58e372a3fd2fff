package dev.penstock.esper;

import com.espertech.esper.common.client.util.ClassForNameProvider;
import com.espertech.esper.common.internal.compile.stage2.StatementSpecCompileException;
import com.espertech.esper.compiler.internal.generated.EsperEPL2GrammarLexer;
import com.espertech.esper.compiler.internal.generated.EsperEPL2GrammarParser;
import com.espertech.esper.compiler.internal.parse.CaseChangingCharStreamFactory;
import com.espertech.esper.compiler.internal.parse.ParseHelper;
import dev.penstock.core.Unusable;
import java.lang.reflect.Method;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.Tree;

/**
 * Keeps a statement to the query language. EPL can call any Java method, and a pipeline's author must not gain the pod's
 * network and credentials by that. It is judged by Esper's own parser, before any of it is compiled.
 */
final class Sandbox {
    /** The only class that a statement can name. */
    static final ClassForNameProvider CLASSES = name -> {
        if (name.equals("Math")) {
            return Math.class;
        }
        throw new ClassNotFoundException(name);
    };

    /** Names reach the Java that Esper generates, so they hold nothing that means anything there. */
    static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_ -]+");

    private static final int LONGEST = 20_000;
    private static final int DEEPEST = 32;

    private static final Map<Integer, String> REFUSED_TOKENS = Map.of(
            EsperEPL2GrammarLexer.EXPRESSIONDECL, "a declared expression or script",
            EsperEPL2GrammarLexer.CLASSDECL, "an inlined class",
            EsperEPL2GrammarLexer.ATCHAR, "an annotation",
            EsperEPL2GrammarLexer.QUESTION, "a dynamic property or placeholder",
            EsperEPL2GrammarLexer.ESCAPECHAR, "an escaped name");

    private static final Map<Integer, String> REFUSED_RULES = Map.of(
            EsperEPL2GrammarParser.RULE_createDataflow, "a dataflow",
            EsperEPL2GrammarParser.RULE_createSchemaExpr, "`create schema`",
            EsperEPL2GrammarParser.RULE_databaseJoinExpression, "a database",
            EsperEPL2GrammarParser.RULE_methodJoinExpression, "a method as a stream",
            EsperEPL2GrammarParser.RULE_jsonobject, "a JSON object");

    /**
     * Esper reads {@code x.name} as a field, or else as {@code x.name()} or {@code x.getName()}. An author chooses the names
     * of fields, so those cannot be listed. Refused are the ways to a class, all ways on from one, and a monitor's methods.
     */
    private static final Set<String> REFUSED_MEMBERS = Stream.concat(
                    Stream.of("getClass", "getDeclaringClass", "wait", "notify", "notifyAll"),
                    Stream.of(Class.class.getMethods())
                            .filter(method -> method.getParameterCount() == 0)
                            .filter(method ->
                                    !method.getReturnType().isPrimitive() && method.getReturnType() != String.class)
                            .map(Method::getName))
            .flatMap(name -> Stream.of(name, name.replaceFirst("^get", "")))
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toUnmodifiableSet());

    /** Besides those that the grammar has. In turn: aggregates, and methods of lists, times, texts and {@code Math}. */
    private static final Set<String> FUNCTIONS = Set.of("""
            min max fmin fmax first last window firstever lastever countever minever maxever fminever fmaxever rate nth
            leaving maxby minby maxbyever minbyever sorted consistent_hash_crc32 hash_code

            aggregate allof anyof countof average sumof mostfrequent leastfrequent selectfrom firstof lastof take takelast
            takewhile takewhilelast orderby orderbydesc distinctof where union except intersect reverse arrayof

            withtime withdate withmax withmin plus minus roundceiling roundfloor roundhalf format between before after
            getminuteofhour getmonthofyear getdayofmonth getdayofweek getdayofyear gethourofday getsecondofminute getyear

            length contains startswith endswith indexof substring tolowercase touppercase trim

            abs signum floor ceil round sqrt pow exp log log10 sin cos tan asin acos atan atan2 hypot
            """.split("\\s+"));

    private Sandbox() {}

    /** Refuses what is too much for the parser, and what the parser would take out of the text. */
    static void checkText(String text) {
        if (text.length() > LONGEST) {
            throw new Unusable("`statement` is longer than " + LONGEST + " characters");
        }
        int depth = 0;
        for (Token token :
                ParseHelper.newLexer(CaseChangingCharStreamFactory.make(text)).getAllTokens()) {
            String word = token.getText();
            refuse(REFUSED_TOKENS.get(token.getType()));
            if (token.getType() == EsperEPL2GrammarLexer.TICKED_STRING_LITERAL
                    && !NAME.matcher(word.substring(1, word.length() - 1)).matches()) {
                throw new Unusable(
                        "in `statement`, the name " + word + " may hold only letters, digits, spaces, _ and -");
            }
            depth += "([{".contains(word) ? 1 : ")]}".contains(word) ? -1 : 0;
            if (depth > DEEPEST) {
                throw new Unusable("`statement` nests brackets more than " + DEEPEST + " deep");
            }
        }
    }

    static void checkStatement(String statement) throws StatementSpecCompileException {
        checkText(statement);
        check(ParseHelper.parse(statement, statement, true, EsperEPL2GrammarParser::startEPLExpressionRule, false)
                .getTree());
    }

    private static void check(Tree node) {
        if (node instanceof ParserRuleContext rule) {
            refuse(REFUSED_RULES.get(rule.getRuleIndex()));
        }
        if (node instanceof EsperEPL2GrammarParser.UnaryExpressionContext unary
                && unary.classIdentifierNoDimensions() != null) {
            refuse("`new " + unary.classIdentifierNoDimensions().getText() + "`");
        } else if (node instanceof EsperEPL2GrammarParser.LibFunctionNoClassContext call) {
            checkCall(call.funcIdentChained());
        } else if (node instanceof EsperEPL2GrammarParser.ChainableWithArgsContext link) {
            if (link.LPAREN() != null) {
                checkCall(link.chainableIdent());
            } else if (link.getParent() instanceof EsperEPL2GrammarParser.ChainableAtomicContext
                    && REFUSED_MEMBERS.contains(plain(link))) {
                throw new Unusable("`statement` cannot read `." + link.getText()
                        + "`, which can be Java's; if it is a field, rename it in a step before");
            }
        }
        for (int child = 0; child < node.getChildCount(); child++) {
            check(node.getChild(child));
        }
    }

    private static void checkCall(ParseTree name) {
        if (!FUNCTIONS.contains(plain(name))) {
            refuse("the function or method `" + name.getText() + "`");
        }
    }

    private static String plain(ParseTree name) {
        return name.getText().replace("`", "").strip().toLowerCase(Locale.ROOT);
    }

    static void refuse(String what) {
        if (what != null) {
            throw new Unusable("`statement` cannot use " + what + "; for code of your own, write an element");
        }
    }
}
