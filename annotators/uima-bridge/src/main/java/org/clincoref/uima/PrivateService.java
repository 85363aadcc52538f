package org.clincoref.uima;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.uima.UIMAFramework;
import org.apache.uima.util.Level;

/**
 * A {@code clincoref serve} that this JVM starts, and alone has the token for. It ends when its
 * standard input closes, and so with the JVM. If it dies or hangs, the next note gets a new one.
 */
final class PrivateService implements Service {

  private static final String READY = "listening on ";
  private static final int START_SECONDS = 120;

  /** Python's own limit comes first, since it costs only a worker. */
  private static final int GRACE_SECONDS = 10;

  private final List<String> command;
  private final int timeLimit;
  private Process process;
  private HttpService client;

  PrivateService(List<String> serveCommand, int timeLimit) throws IOException {
    this.command = new ArrayList<>(serveCommand);
    this.timeLimit = timeLimit;
    Collections.addAll(command, "--port=0", "--workers=1", "--exit-with-stdin", "--time-limit=" + timeLimit);
    start();
  }

  @Override
  public byte[] annotate(byte[] typeSystem, byte[] xmi, String view) throws IOException {
    if (client == null || !process.isAlive()) {
      start();
    }
    try {
      return client.annotate(typeSystem, xmi, view);
    } catch (HttpService.Refusal refusal) {
      throw refusal;
    } catch (IOException error) {
      close();
      throw error;
    }
  }

  @Override
  public void close() {
    client = null;
    process.destroyForcibly();
  }

  private void start() throws IOException {
    String token = UUID.randomUUID().toString();
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put(TOKEN_VARIABLE, token);
    try {
      process = builder.start();
    } catch (IOException error) {
      throw new IOException(error.getMessage() + ". Put clincoref on the PATH, or name it in the parameter Command");
    }
    try {
      client = new HttpService(watch(process).get(START_SECONDS, TimeUnit.SECONDS), token, timeLimit + GRACE_SECONDS);
    } catch (ExecutionException error) {
      throw new IOException("clincoref did not start: " + error.getCause().getMessage());
    } catch (TimeoutException error) {
      close();
      throw new IOException("clincoref did not start within " + START_SECONDS + " s");
    } catch (InterruptedException error) {
      close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while starting clincoref");
    }
  }

  /** Logs what the process prints, and gives the address that it announces. */
  private static CompletableFuture<String> watch(Process process) {
    CompletableFuture<String> address = new CompletableFuture<>();
    Thread reader = new Thread(() -> relay(process, address), "clincoref output");
    reader.setDaemon(true);
    reader.start();
    return address;
  }

  private static void relay(Process process, CompletableFuture<String> address) {
    String last = "it printed nothing";
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
      for (String line; (line = lines.readLine()) != null; last = line) {
        if (!(line.startsWith(READY) && address.complete(line.substring(READY.length())))) {
          UIMAFramework.getLogger(ClincorefAnnotator.class).log(Level.INFO, line);
        }
      }
      address.completeExceptionally(new IOException(last));
    } catch (IOException error) {
      address.completeExceptionally(error);
    }
  }
}
