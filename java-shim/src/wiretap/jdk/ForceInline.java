package wiretap.jdk;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** The JIT inlines this method whatever its size. */
@Retention(RetentionPolicy.RUNTIME)
public @interface ForceInline {}
