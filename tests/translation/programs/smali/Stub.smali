# A stand-in without constructors, like those that D8 adds for classes of a newer platform.
.class public synthetic Ljava/lang/StringBuilder;
.super Ljava/lang/Object;
