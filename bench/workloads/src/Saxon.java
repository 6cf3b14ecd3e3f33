package workloads;

import java.io.StringReader;
import java.util.Random;
import javax.xml.transform.stream.StreamSource;
import net.sf.saxon.s9api.Processor;
import net.sf.saxon.s9api.SaxonApiException;
import net.sf.saxon.s9api.XQueryEvaluator;
import net.sf.saxon.s9api.XQueryExecutable;

/** 64 threads run one compiled XQuery, and share its processor's pool of names. Scale: documents for each. */
public final class Saxon {
  static final String QUERY = "string-join("
      + " for $book in //book group by $shelf := string($book/@shelf) order by $shelf"
      + " let $words := $book/title ! tokenize(., ' ')"
      + " return concat($shelf, ':', sum($book/price ! xs:integer(.)), ':', count(distinct-values($words)), ':',"
      + "   max($words[matches(., '^[bdk].*o$')] ! string-length())), ' ')";

  public static void main(String[] args) throws Exception {
    final int documents = Integer.parseInt(args[0]);
    final XQueryExecutable query = new Processor(false).newXQueryCompiler().compile(QUERY);
    Harness.report("saxon", Harness.parallel(64, new Harness.Task() {
      @Override
      long run(int worker) throws SaxonApiException {
        Random random = new Random(worker);
        long sum = 0;
        for (int i = 0; i < documents; i++) {
          XQueryEvaluator evaluator = query.load();
          evaluator.setSource(new StreamSource(new StringReader(library(random))));
          sum = Harness.mix(sum, evaluator.evaluateSingle().getStringValue());
        }
        return sum;
      }
    }));
  }

  static String library(Random random) {
    StringBuilder xml = new StringBuilder("<library>");
    for (int book = 0; book < 30; book++) {
      xml.append("<book shelf='").append(random.nextInt(6)).append("'><title>").append(Harness.words(random, 6))
          .append("</title><price>").append(random.nextInt(90)).append("</price></book>");
    }
    return xml.append("</library>").toString();
  }
}
