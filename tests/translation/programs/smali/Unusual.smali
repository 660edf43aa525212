# Dex that Android accepts and that no compiler writes on demand. Each method is one case of
# test_unusual_dex.py, which has the results that the dex specification gives them.
.class public Lunusual/Unusual;
.super Ljava/lang/Object;
.source "Unusual.smali"

.field private static final late:I
.field private static final type:Ljava/lang/Class; = Ljava/util/List;
.field private static notFinal:F = -0.0f

.method public static oneZeroAsThreeKinds()Ljava/lang/Object;
    .registers 4
    const/4 v0, 0
    invoke-static {}, Ljava/lang/Thread;->interrupted()Z
    move-result v1
    if-eqz v1, :use
    const/4 v0, 0
    :use
    move v1, v0
    move-object v2, v0
    invoke-static {v2, v0, v1}, Lunusual/Unusual;->three(IFLjava/lang/Object;)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method public static twoConstantsAsTwoKinds()Ljava/lang/Object;
    .registers 4
    const/high16 v0, 0x3f800000
    invoke-static {}, Ljava/lang/Thread;->interrupted()Z
    move-result v1
    if-eqz v1, :use
    const/4 v0, 0
    :use
    move v1, v0
    const/4 v2, 0
    invoke-static {v1, v1, v2}, Lunusual/Unusual;->three(IFLjava/lang/Object;)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method public static overlappingWideMove()Ljava/lang/Object;
    .registers 3
    const-string v0, "81985529216486895"
    invoke-static {v0}, Ljava/lang/Long;->parseLong(Ljava/lang/String;)J
    move-result-wide v0
    move-wide v1, v0
    not-long v0, v1
    invoke-static {v0, v1}, Ljava/lang/Long;->toHexString(J)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method public static kindChangesInsideTry()Ljava/lang/Object;
    .registers 2
    const-string v0, "kept"
    :start
    invoke-static {v0}, Ljava/lang/Integer;->parseInt(Ljava/lang/String;)I
    move-result v0
    int-to-float v0, v0
    :end
    .catchall {:start .. :end} :handler
    const-string v0, "parsed"
    :handler
    return-object v0
.end method

.method public static catchOfMissingClass()Ljava/lang/Object;
    .registers 2
    :start
    const/4 v0, 0
    aget v1, v0, v0
    :end
    .catch Lunusual/Missing; {:start .. :end} :missing
    .catch Ljava/lang/NullPointerException; {:start .. :end} :null
    :missing
    const-string v0, "missing"
    return-object v0
    :null
    const-string v0, "null array"
    return-object v0
.end method

.method public static constructedThroughAlias()Ljava/lang/Object;
    .registers 3
    new-instance v0, Ljava/lang/StringBuilder;
    move-object v1, v0
    const/4 v2, 3
    :loop
    add-int/lit8 v2, v2, -1
    if-nez v2, :loop
    const-string v2, "alias"
    invoke-direct {v1, v2}, Ljava/lang/StringBuilder;-><init>(Ljava/lang/String;)V
    return-object v0
.end method

.method public static finalFieldWrittenLate()Ljava/lang/Object;
    .registers 3
    const/4 v0, 7
    sput v0, Lunusual/Unusual;->late:I
    sget v0, Lunusual/Unusual;->late:I
    sget v1, Lunusual/Unusual;->notFinal:F
    sget-object v2, Lunusual/Unusual;->type:Ljava/lang/Class;
    invoke-static {v0, v1, v2}, Lunusual/Unusual;->three(IFLjava/lang/Object;)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method public static primitiveClass()Ljava/lang/Object;
    .registers 1
    const-class v0, J
    return-object v0
.end method

.method public static methodHandle()Ljava/lang/Object;
    .registers 4
    const-method-handle v0, invoke-static@Ljava/lang/Long;->toString(JI)Ljava/lang/String;
    const-wide/16 v1, 255
    const/16 v3, 16
    invoke-polymorphic {v0, v1, v2, v3}, Ljava/lang/invoke/MethodHandle;->invokeExact([Ljava/lang/Object;)Ljava/lang/Object;, (JI)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method

.method public static methodType()Ljava/lang/Object;
    .registers 1
    const-method-type v0, (D[I)V
    return-object v0
.end method

.method public static callSite()Ljava/lang/Object;
    .registers 1
    const-string v0, "captured"
    invoke-custom {v0}, site("get", (Ljava/lang/String;)Ljava/util/function/Supplier;, ()Ljava/lang/Object;, invoke-instance@Ljava/lang/String;->toUpperCase()Ljava/lang/String;, ()Ljava/lang/String;)@Ljava/lang/invoke/LambdaMetafactory;->metafactory(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MethodHandle;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/CallSite;
    move-result-object v0
    invoke-interface {v0}, Ljava/util/function/Supplier;->get()Ljava/lang/Object;
    move-result-object v0
    return-object v0
.end method

.method public static inheritedConstructorAndSuperCalls()Ljava/lang/Object;
    .registers 2
    new-instance v0, Lunusual/other/Visible;
    const-string v1, "inherited"
    invoke-direct {v0, v1}, Lunusual/other/Visible;-><init>(Ljava/lang/String;)V
    return-object v0
.end method

.method public static objectIsReleased()Ljava/lang/Object;
    .registers 2
    new-instance v0, Ljava/lang/Object;
    invoke-direct {v0}, Ljava/lang/Object;-><init>()V
    new-instance v1, Ljava/lang/ref/WeakReference;
    invoke-direct {v1, v0}, Ljava/lang/ref/WeakReference;-><init>(Ljava/lang/Object;)V
    const/4 v0, 0
    invoke-static {}, Ljava/lang/System;->gc()V
    invoke-virtual {v1}, Ljava/lang/ref/WeakReference;->get()Ljava/lang/Object;
    move-result-object v1
    return-object v1
.end method

.method private static three(IFLjava/lang/Object;)Ljava/lang/String;
    .registers 4
    invoke-static {p0}, Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;
    move-result-object p0
    invoke-static {p1}, Ljava/lang/Float;->valueOf(F)Ljava/lang/Float;
    move-result-object p1
    filled-new-array {p0, p1, p2}, [Ljava/lang/Object;
    move-result-object v0
    invoke-static {v0}, Ljava/util/Arrays;->toString([Ljava/lang/Object;)Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method
