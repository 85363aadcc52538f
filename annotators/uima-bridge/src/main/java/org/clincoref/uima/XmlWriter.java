package org.clincoref.uima;

import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import org.xml.sax.Attributes;
import org.xml.sax.helpers.DefaultHandler;

/**
 * Writes XML with a space for each character that XML 1.0 forbids, which keeps every offset. UIMA's
 * own writer throws on those, and quotes the note as it does.
 */
final class XmlWriter extends DefaultHandler {

  private final StringBuilder xml = new StringBuilder();

  byte[] toBytes() {
    return xml.toString().getBytes(StandardCharsets.UTF_8);
  }

  /** UIMA gives namespace declarations as attributes. */
  @Override
  public void startElement(String uri, String localName, String name, Attributes attributes) {
    xml.append('<').append(name);
    for (int index = 0; index < attributes.getLength(); index++) {
      xml.append(' ').append(attributes.getQName(index)).append("=\"");
      escape(attributes.getValue(index));
      xml.append('"');
    }
    xml.append('>');
  }

  @Override
  public void endElement(String uri, String localName, String name) {
    xml.append("</").append(name).append('>');
  }

  @Override
  public void characters(char[] text, int start, int length) {
    escape(CharBuffer.wrap(text, start, length));
  }

  private void escape(CharSequence text) {
    for (int index = 0; index < text.length(); ) {
      int point = Character.codePointAt(text, index);
      index += Character.charCount(point);
      if ("<>&\"\t\n\r".indexOf(point) >= 0) {
        xml.append("&#").append(point).append(';');
      } else {
        xml.appendCodePoint(isForbidden(point) ? ' ' : point);
      }
    }
  }

  private static boolean isForbidden(int point) {
    return point < 0x20 || (point >= 0xD800 && point <= 0xDFFF) || point == 0xFFFE || point == 0xFFFF;
  }
}
