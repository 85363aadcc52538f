import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ctakes.core.pipeline.PiperFileReader;
import org.apache.ctakes.typesystem.type.structured.DocumentID;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.jcas.JCas;
import org.apache.uima.util.TypeSystemUtil;

/**
 * Runs a piper over a folder of notes: TimedRun PIPER INPUT OUTPUT. cTAKES' own runner would do, but its reader
 * edits line ends, and its clock includes the loading of models.
 */
public class TimedRun {
    private static final int WARM_UP_NOTES = 10;

    public static void main(String[] arguments) throws Exception {
        AnalysisEngine engine = UIMAFramework.produceAnalysisEngine(
                new PiperFileReader(arguments[0]).getBuilder().getAnalysisEngineDesc());
        JCas cas = engine.newJCas();
        Path input = Path.of(arguments[1]);
        List<Path> notes = Files.walk(input).filter(path -> path.toString().endsWith(".txt")).sorted().toList();
        Path output = Files.createDirectories(Path.of(arguments[2]));
        try (OutputStream types = Files.newOutputStream(output.resolve("TypeSystem.xml"))) {
            TypeSystemUtil.typeSystem2TypeSystemDescription(cas.getTypeSystem()).toXML(types);
        }
        // Lazy models and the JIT compiler count as start-up. The ids differ because cTAKES caches by id.
        for (Path note : notes.subList(0, Math.min(WARM_UP_NOTES, notes.size()))) {
            annotate(engine, cas, note, "warm-up/" + input.relativize(note));
        }
        long started = System.nanoTime();
        for (Path note : notes) {
            annotate(engine, cas, note, input.relativize(note).toString());
            Path target = output.resolve(input.relativize(note) + ".xmi");
            Files.createDirectories(target.getParent());
            try (OutputStream xmi = Files.newOutputStream(target)) {
                XmiCasSerializer.serialize(cas.getCas(), xmi);
            }
        }
        Files.writeString(output.resolve("seconds"), String.valueOf((System.nanoTime() - started) / 1e9));
    }

    private static void annotate(AnalysisEngine engine, JCas cas, Path note, String name) throws Exception {
        cas.reset();
        cas.setDocumentText(Files.readString(note));
        DocumentID id = new DocumentID(cas);
        id.setDocumentID(name.replaceFirst("\\.txt$", ""));
        id.addToIndexes();
        engine.process(cas);
    }
}
