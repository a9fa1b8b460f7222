import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Saves a profile for each line of standard input and answers with a line, so that one JVM serves every test. */
public final class Main {
    /** By URL. As in a pool, a connection carries its prepared statements from one save to the next. */
    private static final Map<String, Connection> CONNECTIONS = new HashMap<>();

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(answer(line.split("\t")).replace('\n', ' '));
        }
    }

    /** Takes URL, job, run and the four fields of the style. Gives the id and any warnings, or the error. */
    private static String answer(String[] fields) {
        Engine.Style style = new Engine.Style(
            Boolean.parseBoolean(fields[3]), Engine.Binding.valueOf(fields[4]),
            Boolean.parseBoolean(fields[5]), Boolean.parseBoolean(fields[6]));
        String url = fields[0];
        try {
            if (!CONNECTIONS.containsKey(url)) CONNECTIONS.put(url, DriverManager.getConnection(url));
            Engine engine = new Engine(CONNECTIONS.get(url), style);
            long id = engine.save(Jobs.profile(fields[1], Integer.parseInt(fields[2])));
            return "saved\t" + id + "\t" + String.join("\t", engine.warnings);
        } catch (SQLException error) {
            return "failed\t" + error.getSQLState() + "\t" + error.getMessage();
        }
    }
}
