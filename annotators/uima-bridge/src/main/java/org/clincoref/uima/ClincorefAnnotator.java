package org.clincoref.uima;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.uima.UimaContext;
import org.apache.uima.analysis_component.CasAnnotator_ImplBase;
import org.apache.uima.analysis_engine.AnalysisEngineProcessException;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.TypeSystem;
import org.apache.uima.resource.ResourceInitializationException;
import org.xml.sax.SAXException;

/** Runs a clincoref pipeline on the CAS, in a Python process of its own or in a running service. */
public class ClincorefAnnotator extends CasAnnotator_ImplBase {

  /** A shipped pipeline, one annotator, or a piper file. Unset, it is the pipeline "default". */
  public static final String PARAM_PIPELINE = "Pipeline";

  /** The names of those other parameters that are meant for the pipeline's annotators. */
  public static final String PARAM_FORWARD = "Forward";

  /** The clincoref program, with any arguments that come before "serve". */
  public static final String PARAM_COMMAND = "Command";

  /** The address of a running service, to call instead of starting Python. */
  public static final String PARAM_URL = "Url";

  /** A file with that service's token, instead of the environment's CLINCOREF_TOKEN. */
  public static final String PARAM_TOKEN_FILE = "TokenFile";

  /** The seconds that one note may take. */
  public static final String PARAM_TIME_LIMIT = "TimeLimit";

  private static final String DEFAULT_TIME_LIMIT = "600";

  private Service service;
  private TypeSystem typeSystem;
  private byte[] typeSystemXml;

  @Override
  public void initialize(UimaContext context) throws ResourceInitializationException {
    super.initialize(context);
    try {
      String timeLimit = value(PARAM_TIME_LIMIT, DEFAULT_TIME_LIMIT);
      if (!timeLimit.matches("[1-9][0-9]{0,5}")) {
        throw new IOException(PARAM_TIME_LIMIT + " takes 1 to 999999 seconds, not '" + timeLimit + "'");
      }
      int seconds = Integer.parseInt(timeLimit);
      service = values(PARAM_URL).isEmpty() ? start(seconds) : connect(seconds);
    } catch (IOException error) {
      throw new ResourceInitializationException(error);
    }
  }

  @Override
  public void process(CAS cas) throws AnalysisEngineProcessException {
    try {
      if (cas.getTypeSystem() != typeSystem) {
        typeSystemXml = Exchange.describe(cas.getTypeSystem());
        typeSystem = cas.getTypeSystem();
      }
      Exchange exchange = new Exchange(cas);
      exchange.merge(service.annotate(typeSystemXml, exchange.serialize(), cas.getViewName()));
    } catch (IOException | SAXException error) {
      throw new AnalysisEngineProcessException(error);
    }
  }

  @Override
  public void destroy() {
    if (service != null) {
      service.close();
    }
  }

  private Service start(int timeLimit) throws IOException {
    List<String> command = values(PARAM_COMMAND);
    if (command.isEmpty()) {
      command.add("clincoref");
    }
    Collections.addAll(command, "serve", "--pipeline=" + value(PARAM_PIPELINE, "default"));
    for (String name : values(PARAM_FORWARD)) {
      if (getContext().getConfigParameterValue(name) != null) {
        command.add("--set=" + name + "=" + value(name, ""));
      }
    }
    return new PrivateService(command, timeLimit);
  }

  private Service connect(int timeLimit) throws IOException {
    if (!values(PARAM_PIPELINE).isEmpty() || !values(PARAM_FORWARD).isEmpty()) {
      throw new IOException("a service runs its own pipeline: with Url, leave out Pipeline and Forward");
    }
    String file = value(PARAM_TOKEN_FILE, null);
    String token =
        file == null
            ? System.getenv(Service.TOKEN_VARIABLE)
            : new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8);
    return new HttpService(value(PARAM_URL, null), token, timeLimit);
  }

  private String value(String name, String fallback) {
    List<String> values = values(name);
    return values.isEmpty() ? fallback : String.join(",", values);
  }

  /** A piper guesses each value's type from its spelling, so any type is taken, as text. */
  private List<String> values(String name) {
    Object value = getContext().getConfigParameterValue(name);
    List<String> texts = new ArrayList<>();
    for (Object item : value instanceof Object[] ? Arrays.asList((Object[]) value) : Collections.singleton(value)) {
      if (item != null) {
        texts.add(item.toString());
      }
    }
    return texts;
  }
}
