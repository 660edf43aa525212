import com.android.apksig.ApkSigner;
import com.android.apksig.ApkVerifier;
import com.android.apksig.KeyConfig;
import java.io.File;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;

/** Aligns and signs an APK. Arguments: key store, password, alias, unsigned APK, signed APK. */
final class SignApk {
  public static void main(String[] arguments) throws Exception {
    char[] password = arguments[1].toCharArray();
    String alias = arguments[2];
    File signed = new File(arguments[4]);
    KeyStore store = KeyStore.getInstance(new File(arguments[0]), password);
    var key = new KeyConfig.Jca((PrivateKey) store.getKey(alias, password));
    var certificates = List.of((X509Certificate) store.getCertificate(alias));
    var signer = new ApkSigner.SignerConfig.Builder(alias, key, certificates).build();

    new ApkSigner.Builder(List.of(signer))
        .setInputApk(new File(arguments[3]))
        .setOutputApk(signed)
        .setAlignmentPreserved(false)
        .setV1SigningEnabled(false)
        .build()
        .sign();

    ApkVerifier.Result verdict = new ApkVerifier.Builder(signed).build().verify();
    if (!verdict.isVerified()) {
      throw new IllegalStateException("Android would refuse the APK: " + verdict.getAllErrors());
    }
  }
}
