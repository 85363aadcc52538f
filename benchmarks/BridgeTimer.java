import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.util.XMLInputSource;

/** For each XMI file named on standard input, prints the seconds that an engine takes on its CAS. */
public class BridgeTimer {
  public static void main(String[] arguments) throws Exception {
    var descriptor = UIMAFramework.getXMLParser().parseResourceSpecifier(new XMLInputSource(arguments[0]));
    AnalysisEngine engine = UIMAFramework.produceAnalysisEngine(descriptor);
    CAS cas = engine.newCAS();
    BufferedReader paths = new BufferedReader(new InputStreamReader(System.in));
    for (String path; (path = paths.readLine()) != null; ) {
      try (InputStream xmi = new FileInputStream(path)) {
        XmiCasDeserializer.deserialize(xmi, cas);
      }
      long started = System.nanoTime();
      engine.process(cas);
      System.out.println((System.nanoTime() - started) / 1e9);
    }
  }
}
