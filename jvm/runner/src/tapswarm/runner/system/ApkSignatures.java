package tapswarm.runner.system;

import android.content.pm.PackageParser.SigningDetails;
import android.content.pm.Signature;
import android.util.apk.ApkSignatureSchemeV2Verifier;
import android.util.apk.SignatureNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Reads the certificate that an APK names, which apps ask for. Nothing is verified. */
final class ApkSignatures {
  private ApkSignatures() {}

  static SigningDetails read(Path apk) {
    try {
      Signature[] signatures = {new Signature(certificate(apk).getEncoded())};
      return new SigningDetails(signatures, SigningDetails.SignatureSchemeVersion.SIGNING_BLOCK_V2);
    } catch (IOException
        | CertificateException
        | SignatureNotFoundException
        | RuntimeException unsigned) {
      return SigningDetails.UNKNOWN;
    }
  }

  private static Certificate certificate(Path apk)
      throws IOException, CertificateException, SignatureNotFoundException {
    try (ZipFile files = new ZipFile(apk.toFile())) {
      for (ZipEntry entry : Collections.list(files.entries())) {
        if (entry.getName().startsWith("META-INF/")
            && entry.getName().matches(".*\\.(RSA|DSA|EC)")) {
          try (InputStream block = files.getInputStream(entry)) {
            return CertificateFactory.getInstance("X.509")
                .generateCertificates(block)
                .iterator()
                .next();
          }
        }
      }
    }
    return ApkSignatureSchemeV2Verifier.unsafeGetCertsWithoutVerification(apk.toString())[0][0];
  }
}
