# It has no constructor. Its super calls name itself, and an interface that it has only indirectly.
.class public Lunusual/other/Visible;
.super Lunusual/other/Hidden;
.implements Ljava/util/PrimitiveIterator$OfInt;

.method public toString()Ljava/lang/String;
    .registers 2
    :start
    invoke-super {p0}, Ljava/util/Iterator;->remove()V
    :end
    .catch Ljava/lang/UnsupportedOperationException; {:start .. :end} :default
    const-string v0, "no default method"
    return-object v0
    :default
    invoke-super {p0}, Lunusual/other/Visible;->toString()Ljava/lang/String;
    move-result-object v0
    return-object v0
.end method
