-- CreateTable
CREATE TABLE "leafwise_checksum" (
    "file" TEXT NOT NULL,
    "sha256" TEXT NOT NULL,

    CONSTRAINT "leafwise_checksum_pkey" PRIMARY KEY ("file")
);
