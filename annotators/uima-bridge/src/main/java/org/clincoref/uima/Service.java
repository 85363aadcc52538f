package org.clincoref.uima;

import java.io.IOException;

/** The Python side. No error of its holds note text. */
interface Service {

  String TOKEN_VARIABLE = "CLINCOREF_TOKEN";

  /** Returns, as delta XMI, what the pipeline changed in one view. */
  byte[] annotate(byte[] typeSystem, byte[] xmi, String view) throws IOException;

  void close();
}
