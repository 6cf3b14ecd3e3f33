package workloads;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.utils.IOUtils;

/** Packs and unpacks generated text with XZ and bzip2, both written in Java. Scale: thousands of words. */
public final class Compress {
  public static void main(String[] args) throws Exception {
    byte[] text = Harness.words(new Random(1), 1000 * Integer.parseInt(args[0])).getBytes(StandardCharsets.UTF_8);
    CompressorStreamFactory formats = new CompressorStreamFactory();
    long sum = 0;
    for (String format : new String[] {"xz", "bzip2"}) {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = formats.createCompressorOutputStream(format, packed)) {
        out.write(text);
      }
      ByteArrayInputStream in = new ByteArrayInputStream(packed.toByteArray());
      byte[] unpacked = IOUtils.toByteArray(formats.createCompressorInputStream(format, in));
      sum = Harness.mix(Harness.mix(sum, Arrays.hashCode(packed.toByteArray())), Arrays.hashCode(unpacked));
    }
    Harness.report("compress", sum);
  }
}
