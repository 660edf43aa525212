# Only the entry point and what is looked at by reflection are kept. R8 may do anything to the rest.
-keep class programs.kotlin.KotlinMain { public static void main(java.lang.String[]); }
-keep class programs.Reflection, programs.Reflection$* { *; }
-keepclassmembers class programs.Main { volatile int zero; }
-keepattributes Signature, Exceptions, InnerClasses, EnclosingMethod, *Annotation*
-keepclassmembers class kotlinx.coroutines.** { volatile <fields>; }
-allowaccessmodification
-repackageclasses
-dontwarn android.**, org.jetbrains.annotations.**, org.codehaus.mojo.**
