# R8's rules for the release build. The libraries bring their own, and aapt2 keeps the components.
-allowaccessmodification
-keepattributes SourceFile,LineNumberTable,Signature,InnerClasses,EnclosingMethod,RuntimeVisible*Annotations,AnnotationDefault

# Android reaches these by reflection.
-keepclassmembers enum * {
    public static **[] values();
    public static ** valueOf(java.lang.String);
}
-keepclassmembers class * implements android.os.Parcelable {
    public static final ** CREATOR;
}
-keepclasseswithmembernames,includedescriptorclasses class * {
    native <methods>;
}
