-- CreateTable
CREATE TABLE "leafwise_checksum" (
    "file" TEXT NOT NULL PRIMARY KEY,
    "sha256" TEXT NOT NULL
);
