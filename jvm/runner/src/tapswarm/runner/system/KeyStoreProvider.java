package tapswarm.runner.system;

import android.security.keystore.KeyGenParameterSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.InvalidAlgorithmParameterException;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreSpi;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import javax.crypto.KeyGeneratorSpi;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import tapswarm.boot.Unsupported;

/**
 * Android's key store, for secret keys such as those of encrypted preferences. They lie in a file.
 */
public final class KeyStoreProvider extends Provider {
  private static final String NAME = "AndroidKeyStore";
  private static final Path FILE = Path.of("/data/user/0/keystore");

  public KeyStoreProvider() {
    super(NAME, "1", "Secret keys in a file");
    offer("KeyStore", NAME, Store::new);
    for (String algorithm : List.of("AES", "HmacSHA1", "HmacSHA256", "HmacSHA512")) {
      offer("KeyGenerator", algorithm, () -> new Generator(algorithm));
    }
    for (String algorithm : List.of("EC", "RSA")) {
      offer(
          "KeyPairGenerator",
          algorithm,
          () -> {
            throw Store.onlySecretKeys();
          });
    }
    // Android's name for the usual key manager.
    put("KeyManagerFactory.X509", "sun.security.ssl.KeyManagerFactoryImpl$X509");
  }

  private void offer(String type, String algorithm, Supplier<Object> maker) {
    putService(
        new Service(this, type, algorithm, NAME, null, null) {
          @Override
          public Object newInstance(Object parameter) {
            return maker.get();
          }
        });
  }

  private static synchronized Properties storedKeys() {
    Properties keys = new Properties();
    if (Files.exists(FILE)) {
      try (InputStream file = Files.newInputStream(FILE)) {
        keys.load(file);
      } catch (IOException unreadable) {
        throw new UncheckedIOException(unreadable);
      }
    }
    return keys;
  }

  /** A null key is deleted. */
  private static synchronized void keep(String alias, Key key) {
    Properties keys = storedKeys();
    keys.compute(
        alias,
        (same, old) ->
            key == null
                ? null
                : key.getAlgorithm() + " " + Base64.getEncoder().encodeToString(key.getEncoded()));
    try (OutputStream file = Files.newOutputStream(FILE)) {
      keys.store(file, null);
    } catch (IOException unwritable) {
      throw new UncheckedIOException(unwritable);
    }
  }

  private static final class Generator extends KeyGeneratorSpi {
    private final String algorithm;
    private KeyGenParameterSpec wanted;

    Generator(String algorithm) {
      this.algorithm = algorithm;
    }

    @Override
    protected void engineInit(AlgorithmParameterSpec given, SecureRandom random)
        throws InvalidAlgorithmParameterException {
      if (!(given instanceof KeyGenParameterSpec spec)) {
        throw new InvalidAlgorithmParameterException("a KeyGenParameterSpec is needed");
      }
      wanted = spec;
    }

    @Override
    protected void engineInit(SecureRandom random) {
      throw new UnsupportedOperationException("a KeyGenParameterSpec is needed");
    }

    @Override
    protected void engineInit(int bits, SecureRandom random) {
      engineInit(random);
    }

    @Override
    protected SecretKey engineGenerateKey() {
      byte[] bytes = new byte[(wanted.getKeySize() > 0 ? wanted.getKeySize() : 128) / Byte.SIZE];
      new SecureRandom().nextBytes(bytes);
      SecretKey key = new SecretKeySpec(bytes, algorithm);
      keep(wanted.getKeystoreAlias(), key);
      return key;
    }
  }

  private static final class Store extends KeyStoreSpi {
    private static Unsupported onlySecretKeys() {
      return new Unsupported("The AndroidKeyStore holds only secret keys");
    }

    @Override
    public Key engineGetKey(String alias, char[] password) {
      String[] kept = storedKeys().getProperty(alias, "").split(" ");
      return kept.length < 2
          ? null
          : new SecretKeySpec(Base64.getDecoder().decode(kept[1]), kept[0]);
    }

    @Override
    public KeyStore.Entry engineGetEntry(String alias, KeyStore.ProtectionParameter protection) {
      return engineGetKey(alias, null) instanceof SecretKey key
          ? new KeyStore.SecretKeyEntry(key)
          : null;
    }

    @Override
    public void engineSetEntry(
        String alias, KeyStore.Entry entry, KeyStore.ProtectionParameter protection) {
      if (!(entry instanceof KeyStore.SecretKeyEntry secret)) {
        throw onlySecretKeys();
      }
      keep(alias, secret.getSecretKey());
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
      throw onlySecretKeys();
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) {
      throw onlySecretKeys();
    }

    @Override
    public void engineSetCertificateEntry(String alias, Certificate certificate) {
      throw onlySecretKeys();
    }

    @Override
    public void engineDeleteEntry(String alias) {
      keep(alias, null);
    }

    @Override
    public Enumeration<String> engineAliases() {
      return Collections.enumeration(storedKeys().stringPropertyNames());
    }

    @Override
    public boolean engineContainsAlias(String alias) {
      return storedKeys().containsKey(alias);
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
      return engineContainsAlias(alias);
    }

    @Override
    public int engineSize() {
      return storedKeys().size();
    }

    @Override
    public Date engineGetCreationDate(String alias) {
      return engineContainsAlias(alias) ? new Date(FILE.toFile().lastModified()) : null;
    }

    @Override
    public Certificate[] engineGetCertificateChain(String alias) {
      return null;
    }

    @Override
    public Certificate engineGetCertificate(String alias) {
      return null;
    }

    @Override
    public String engineGetCertificateAlias(Certificate certificate) {
      return null;
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
      return false;
    }

    @Override
    public void engineStore(OutputStream stream, char[] password) {
      throw new UnsupportedOperationException("the keys cannot be exported");
    }

    @Override
    public void engineLoad(InputStream stream, char[] password) {}
  }
}
