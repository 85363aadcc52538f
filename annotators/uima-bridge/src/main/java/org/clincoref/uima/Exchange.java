package org.clincoref.uima;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.TypeSystem;
import org.apache.uima.cas.impl.AllowPreexistingFS;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.impl.XmiSerializationSharedData;
import org.apache.uima.util.TypeSystemUtil;
import org.xml.sax.SAXException;

/** One trip of a CAS: out as XMI, and back as a delta whose ids name the structures that went out. */
final class Exchange {

  private final CAS cas;
  private final XmiSerializationSharedData ids = new XmiSerializationSharedData();

  Exchange(CAS cas) {
    this.cas = cas;
  }

  static byte[] describe(TypeSystem typeSystem) throws SAXException {
    XmlWriter xml = new XmlWriter();
    TypeSystemUtil.typeSystem2TypeSystemDescription(typeSystem).toXML(xml, true);
    return xml.toBytes();
  }

  byte[] serialize() throws SAXException {
    XmlWriter xml = new XmlWriter();
    new XmiCasSerializer(null).serialize(cas, xml, null, ids, null);
    return xml.toBytes();
  }

  /** Lenient, for the features that an older cTAKES lacks. Python has already refused a missing type. */
  void merge(byte[] delta) throws IOException, SAXException {
    XmiCasDeserializer.deserialize(
        new ByteArrayInputStream(delta), cas, true, ids, ids.getMaxXmiId(), AllowPreexistingFS.allow);
  }
}
