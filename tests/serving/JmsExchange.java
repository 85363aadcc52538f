import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import javax.jms.JMSContext;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.uima.analysis_engine.AnalysisEngineProcessException;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.fit.component.JCasAnnotator_ImplBase;
import org.apache.uima.fit.descriptor.ConfigurationParameter;
import org.apache.uima.jcas.JCas;

/** Stands in for cTAKES' PbjJmsSender and PbjReceiverAE: XMI goes out as JMS text, and the reply is loaded strictly. */
public class JmsExchange extends JCasAnnotator_ImplBase {
    private static final String STOP = "Apache cTAKES PBJ Stop Message.";

    @ConfigurationParameter private int port;
    @ConfigurationParameter private String user;
    @ConfigurationParameter private String password;

    @Override
    public void process(JCas cas) throws AnalysisEngineProcessException {
        try {
            ByteArrayOutputStream xmi = new ByteArrayOutputStream();
            XmiCasSerializer.serialize(cas.getCas(), xmi);
            // The narrowest charset that a platform may have.
            byte[] reply = exchange(xmi.toString(StandardCharsets.UTF_8)).getBytes(StandardCharsets.US_ASCII);
            XmiCasDeserializer.deserialize(new ByteArrayInputStream(reply), cas.getCas());
        } catch (Exception error) {
            throw new AnalysisEngineProcessException(error);
        }
    }

    @Override
    public void collectionProcessComplete() {
        if (!exchange(STOP).equals(STOP)) {
            throw new IllegalStateException("the stop message did not come back");
        }
    }

    private String exchange(String text) {
        try (ActiveMQConnectionFactory broker = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
                JMSContext jms = broker.createContext(user, password)) {
            jms.createProducer().setTimeToLive(300_000).send(jms.createQueue("JavaToPy"), text);
            return jms.createConsumer(jms.createQueue("PyToJava")).receiveBody(String.class, 120_000);
        }
    }
}
