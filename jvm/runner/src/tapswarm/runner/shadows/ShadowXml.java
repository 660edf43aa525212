package tapswarm.runner.shadows;

import android.util.Xml;
import javax.xml.parsers.ParserConfigurationException;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.xml.sax.SAXException;
import org.xml.sax.XMLReader;
import tapswarm.runner.app.AppCalls;

@Implements(Xml.class)
public final class ShadowXml {
  /** Android's own SAX parser is native code. */
  @Implementation
  public static XMLReader newXMLReader() throws ParserConfigurationException, SAXException {
    return AppCalls.newInstance().newSAXParser().getXMLReader();
  }
}
