.class Lunusual/other/Hidden;
.super Ljava/lang/Object;

.field private final label:Ljava/lang/String;

.method public constructor <init>(Ljava/lang/String;)V
    .registers 2
    invoke-direct {p0}, Ljava/lang/Object;-><init>()V
    iput-object p1, p0, Lunusual/other/Hidden;->label:Ljava/lang/String;
    return-void
.end method

.method public toString()Ljava/lang/String;
    .registers 1
    iget-object p0, p0, Lunusual/other/Hidden;->label:Ljava/lang/String;
    return-object p0
.end method
