import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A Hampel filter as a Yieldminer program. It needs only a JDK; a larger one would use JSON and CSV libraries. */
public class Spikes {
    private static final double MAD_TO_SIGMA = 1.4826;

    public static void main(String[] arguments) throws IOException {
        String request = Files.readString(Path.of("request.json"));
        int neighbours = Integer.parseInt(find("\"neighbours\": (\\d+)", request));
        String column = unescaped(find("\"column\": \"((?:[^\"\\\\]|\\\\.)*)\"", request));
        double[] readings;
        try {
            readings = readColumn(Path.of("table.1.csv"), column);
        } catch (NumberFormatException error) {
            Files.writeString(Path.of("result.json"), "{\"error\": \"Choose a column of numbers.\"}");
            return;
        }
        int spikes = 0;
        try (PrintWriter output = new PrintWriter(Files.newBufferedWriter(Path.of("output.csv")))) {
            output.println("spike");
            for (int row = 0; row < readings.length; row++) {
                double score = score(readings, row, neighbours);
                output.println(Double.isFinite(score) ? Double.toString(score) : "");
                spikes += Double.isFinite(score) && Math.abs(score) > 3 ? 1 : 0;
                if (row % 10_000 == 0) {
                    System.out.println("progress " + Math.floor(100.0 * row / readings.length) / 100);
                }
            }
        }
        Files.writeString(Path.of("result.json"), "{\"summary\": \"Readings that score over 3: " + spikes + ".\"}");
    }

    /** Not finite for a missing reading, or where most neighbours are equal. */
    private static double score(double[] readings, int row, int neighbours) {
        int from = Math.max(0, row - neighbours), to = Math.min(readings.length, row + neighbours + 1);
        double[] window = Arrays.stream(readings, from, to).filter(Double::isFinite).toArray();
        double centre = median(window);
        double spread = median(Arrays.stream(window).map(value -> Math.abs(value - centre)).toArray());
        return (readings[row] - centre) / (MAD_TO_SIGMA * spread);
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values.length == 0 ? Double.NaN : (values[(values.length - 1) / 2] + values[values.length / 2]) / 2;
    }

    private static double[] readColumn(Path file, String name) throws IOException {
        try (Reader reader = Files.newBufferedReader(file)) {
            int place = readRow(reader).indexOf(name);
            List<Double> values = new ArrayList<>();
            for (List<String> row = readRow(reader); row != null; row = readRow(reader)) {
                values.add(row.get(place).isEmpty() ? Double.NaN : Double.parseDouble(row.get(place)));
            }
            return values.stream().mapToDouble(value -> value).toArray();
        }
    }

    /** One row of RFC 4180, or null at the end. */
    private static List<String> readRow(Reader reader) throws IOException {
        List<String> cells = new ArrayList<>();
        StringBuilder cell = new StringBuilder();
        boolean quoted = false;
        for (int next, last = 0; (next = reader.read()) >= 0; last = next) {
            if (next == '"') {
                quoted = !quoted;
                cell.append(quoted && last == '"' ? "\"" : "");
            } else if (quoted || (next != ',' && next != '\n')) {
                cell.append((char) next);
            } else {
                cells.add(cell.toString());
                cell.setLength(0);
                if (next == '\n') {
                    return cells;
                }
            }
        }
        return null;
    }

    private static String find(String pattern, String json) {
        return Pattern.compile(pattern).matcher(json).results().findFirst().orElseThrow().group(1);
    }

    private static String unescaped(String text) {
        return Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|.)").matcher(text).replaceAll(escape -> {
            String code = escape.group(1);
            return Matcher.quoteReplacement(
                code == null ? escape.group().translateEscapes() : Character.toString(Integer.parseInt(code, 16)));
        });
    }
}
