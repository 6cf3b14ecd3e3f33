package wiretap.jdk;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The JIT treats this array's nonzero elements as constants. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Stable {}
