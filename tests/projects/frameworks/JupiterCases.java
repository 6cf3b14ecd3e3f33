import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;

public class JupiterCases {
  @Test
  void passes() {}

  @RepeatedTest(2)
  void failsLater(RepetitionInfo repetition) {
    Assertions.assertEquals(1, repetition.getCurrentRepetition());
  }

  @Test
  void assumes() {
    Assumptions.assumeTrue(false, "elsewhere");
  }

  @Disabled
  @Test
  void disabled() {}
}
