import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Feature;
import org.apache.uima.cas.FeatureStructure;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.CasIOUtils;
import org.apache.uima.util.XMLInputSource;

/** Lets the Python tests work a real UIMA: a command a line, and an answer a line. Words are UTF-16 in Base64. */
public class Driver {

  private CAS cas;
  private AnalysisEngine engine;
  private final Set<FeatureStructure> remembered = new HashSet<>();

  public static void main(String[] arguments) throws Exception {
    Driver driver = new Driver();
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = commands.readLine()) != null; ) {
      String[] words = Arrays.stream(line.split(" ", -1)).map(Driver::decode).toArray(String[]::new);
      try {
        System.out.println("ok " + encode(String.valueOf(driver.obey(words))));
      } catch (Exception error) {
        StringBuilder causes = new StringBuilder();
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
          causes.append(cause).append('\n');
        }
        System.out.println("error " + encode(causes.toString()));
      }
    }
  }

  private Object obey(String[] words) throws Exception {
    switch (words[0]) {
      case "types" -> {
        var types = UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(words[1]));
        types.resolveImports();
        cas = CasCreationUtils.createCas(types, null, null);
      }
      case "engine" -> {
        engine = UIMAFramework.produceAnalysisEngine(describe(words));
        cas = cas == null ? engine.newCAS() : cas;
      }
      case "validate" -> describe(words).validate();
      case "text" -> {
        cas.reset();
        cas.setDocumentText(words[1]);
      }
      case "view" -> cas.createView(words[1]).setDocumentText(words[2]);
      // The CAS Editor's own call: false makes it strict.
      case "load" -> CasIOUtils.load(new File(words[1]).toURI().toURL(), null, cas, false);
      case "save" -> {
        try (OutputStream file = new FileOutputStream(words[1])) {
          XmiCasSerializer.serialize(cas, file);
        }
      }
      case "process" -> engine.process(cas);
      case "destroy" -> engine.destroy();
      case "remember" -> remembered.addAll(select(words[1], words[2]));
      case "remembered" -> {
        return select(words[1], words[2]).stream().filter(remembered::contains).count();
      }
      case "document" -> {
        return cas.getDocumentText();
      }
      case "show" -> {
        return String.join("\0", select(words[1], words[2]).stream().map(one -> show(one, words[3])).toList());
      }
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "";
  }

  /** A descriptor file, and then names and values of parameters. */
  private static AnalysisEngineDescription describe(String[] words) throws Exception {
    var description = UIMAFramework.getXMLParser().parseAnalysisEngineDescription(new XMLInputSource(words[1]));
    var metadata = description.getAnalysisEngineMetaData();
    for (int index = 2; index < words.length; index += 2) {
      String text = words[index + 1];
      var parameter = metadata.getConfigurationParameterDeclarations().getConfigurationParameter(null, words[index]);
      Object value =
          switch (parameter.getType()) {
            case "Integer" -> Integer.valueOf(text);
            case "Float" -> Float.valueOf(text);
            case "Boolean" -> Boolean.valueOf(text);
            default -> parameter.isMultiValued() ? text.split(",") : text;
          };
      metadata.getConfigurationParameterSettings().setParameterValue(words[index], value);
    }
    return description;
  }

  private List<FeatureStructure> select(String view, String type) {
    List<FeatureStructure> found = new ArrayList<>();
    var indexes = cas.getView(view).getIndexRepository();
    indexes.getAllIndexedFS(cas.getTypeSystem().getType(type)).forEachRemaining(found::add);
    return found;
  }

  /** An annotation's text, a plain feature's value, or the texts in a list. */
  private static String show(FeatureStructure structure, String name) {
    if (name.isEmpty()) {
      return ((AnnotationFS) structure).getCoveredText();
    }
    if (feature(structure, name).getRange().isPrimitive()) {
      return structure.getFeatureValueAsString(feature(structure, name));
    }
    List<String> texts = new ArrayList<>();
    for (var cell = follow(structure, name); feature(cell, "head") != null; cell = follow(cell, "tail")) {
      texts.add(show(follow(cell, "head"), ""));
    }
    return String.join(" | ", texts);
  }

  private static Feature feature(FeatureStructure structure, String name) {
    return structure.getType().getFeatureByBaseName(name);
  }

  private static FeatureStructure follow(FeatureStructure structure, String name) {
    return structure.getFeatureValue(feature(structure, name));
  }

  private static String decode(String word) {
    return ByteBuffer.wrap(Base64.getDecoder().decode(word)).asCharBuffer().toString();
  }

  private static String encode(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(2 * text.length());
    bytes.asCharBuffer().put(text);
    return Base64.getEncoder().encodeToString(bytes.array());
  }
}
