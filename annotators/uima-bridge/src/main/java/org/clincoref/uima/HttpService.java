package org.clincoref.uima;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A running {@code clincoref serve}. */
final class HttpService implements Service {

  /** The service answered with an error, so it is still alive. */
  static final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  private final String url;
  private final String token;
  private final int timeLimit;

  HttpService(String url, String token, int timeLimit) throws IOException {
    if (!url.matches("https?://[^\\s?#@]+")) {
      throw new IOException("Url takes an address such as http://127.0.0.1:8000");
    }
    this.url = url.replaceAll("/+$", "");
    this.token = token == null ? "" : token.trim();
    this.timeLimit = timeLimit;
  }

  @Override
  public byte[] annotate(byte[] typeSystem, byte[] xmi, String view) throws IOException {
    String query = "?typesystem_bytes=" + typeSystem.length + "&view=" + URLEncoder.encode(view, "UTF-8");
    // Notes go to the address given, never through a proxy that the JVM has for other purposes.
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(url + "/delta" + query).toURL().openConnection(Proxy.NO_PROXY);
    // A socket has no time limit on writing, so the call is awaited from another thread.
    FutureTask<byte[]> call = new FutureTask<>(() -> post(connection, typeSystem, xmi));
    Thread caller = new Thread(call, "clincoref call");
    caller.setDaemon(true);
    caller.start();
    try {
      return call.get(timeLimit, TimeUnit.SECONDS);
    } catch (TimeoutException error) {
      throw new IOException("clincoref gave no answer within the limit of " + timeLimit + " s; TimeLimit sets it");
    } catch (InterruptedException error) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for clincoref");
    } catch (ExecutionException error) {
      if (error.getCause() instanceof Refusal) {
        throw (Refusal) error.getCause();
      }
      throw new IOException("clincoref at " + url + " cannot be reached, or died: " + error.getCause());
    }
  }

  @Override
  public void close() {}

  private byte[] post(HttpURLConnection connection, byte[] typeSystem, byte[] xmi) throws IOException {
    connection.setDoOutput(true);
    connection.setInstanceFollowRedirects(false);
    // These only end a call that was given up on.
    connection.setConnectTimeout(1000 * (timeLimit + 1));
    connection.setReadTimeout(1000 * (timeLimit + 1));
    connection.setRequestProperty("Content-Type", "application/octet-stream");
    if (!token.isEmpty()) {
      connection.setRequestProperty("Authorization", "Bearer " + token);
    }
    try (OutputStream body = connection.getOutputStream()) {
      body.write(typeSystem);
      body.write(xmi);
    }
    int status = connection.getResponseCode();
    if (status != HttpURLConnection.HTTP_OK) {
      throw new Refusal("clincoref answered " + status + ": " + read(connection.getErrorStream()).toString("UTF-8"));
    }
    return read(connection.getInputStream()).toByteArray();
  }

  private static ByteArrayOutputStream read(InputStream stream) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (InputStream in = stream) {
      byte[] block = new byte[65536];
      for (int length; in != null && (length = in.read(block)) >= 0; ) {
        content.write(block, 0, length);
      }
    }
    return content;
  }
}
