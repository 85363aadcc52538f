import org.apache.uima.caseditor.editor.AnnotationStyle;
import org.eclipse.jface.preference.PreferenceStore;

/** Prints the style of each named type, as the CAS Editor's own code reads it from a style file. */
public class EditorStyles {
  public static void main(String[] arguments) throws Exception {
    PreferenceStore store = new PreferenceStore(arguments[0]);
    store.load();
    for (int index = 1; index < arguments.length; index++) {
      AnnotationStyle style = AnnotationStyle.getAnnotationStyleFromStore(store, arguments[index]);
      System.out.printf("%06x %s %d%n", style.getColor().getRGB() & 0xffffff, style.getStyle(), style.getLayer());
    }
  }
}
