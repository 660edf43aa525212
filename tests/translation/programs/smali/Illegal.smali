# Methods that Android's verifier rejects. Run unverified on a JVM, they could corrupt its memory.
.class public Lunusual/Illegal;
.super Ljava/lang/Object;

.method public static intAsObject()Ljava/lang/Object;
    .registers 1
    const v0, 0x1234
    return-object v0
.end method

.method public static setOnOnePathOnly()Ljava/lang/Object;
    .registers 2
    invoke-static {}, Ljava/lang/Thread;->interrupted()Z
    move-result v0
    if-eqz v0, :use
    const-string v1, "set"
    :use
    return-object v1
.end method

.method public static halfOfLongOverwritten()Ljava/lang/Object;
    .registers 2
    const-wide/16 v0, 1
    const/4 v1, 1
    invoke-static {v0, v1}, Ljava/lang/Long;->valueOf(J)Ljava/lang/Long;
    move-result-object v0
    return-object v0
.end method

.method public static stringAsArray()Ljava/lang/Object;
    .registers 2
    const-string v0, "text"
    const/4 v1, 0
    aget-object v0, v0, v1
    return-object v0
.end method

.method public static exceptionFromNowhere()Ljava/lang/Object;
    .registers 1
    move-exception v0
    return-object v0
.end method

.method public static noReturn()Ljava/lang/Object;
    .registers 1
    const/4 v0, 0
.end method

.method public static legal()Ljava/lang/Object;
    .registers 1
    const-string v0, "runs"
    return-object v0
.end method
